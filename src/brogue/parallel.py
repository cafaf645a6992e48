from concurrent.futures import ThreadPoolExecutor
def each(f, items):
    with ThreadPoolExecutor(2) as p: yield from p.map(f, items)
