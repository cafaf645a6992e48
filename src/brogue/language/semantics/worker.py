"""The far side of `sandbox`: a line of JSON in, a line of JSON out. It imports none of Brogue."""

import json
import signal
import sys


def serve(seconds: float, memory: int, stack: int, longest: int) -> None:
    import quickjs

    for line in sys.stdin.buffer:
        if hasattr(signal, "setitimer"):  # ends this process if QuickJS does not stop by itself
            signal.setitimer(signal.ITIMER_PROF, 2 * seconds)
        context = quickjs.Context()
        context.set_time_limit(seconds)
        context.set_memory_limit(memory)
        context.set_max_stack_size(stack)
        context.set("__tag", -1)
        try:
            reply = [str(context.eval(json.loads(line)))[: longest + 1], None, -1]
        except quickjs.JSException as error:
            tag = context.get("__tag")
            reply = ["", str(error).partition("\n")[0][:200], tag if isinstance(tag, int) else -1]
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    serve(float(sys.argv[1]), *map(int, sys.argv[2:]))
