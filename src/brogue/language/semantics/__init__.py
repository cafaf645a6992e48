"""From a parse tree to a value: by joining literal tags, or by running SISR's scripts."""
