"""`python -m tests.fuzz TARGET [-max_total_time=60]` fuzzes one target with atheris, which is installed separately.

The fuzzer's bytes select tokens, so that nearly every input passes the tokenizer. An input that raises is printed as a
line for finds.jsonl, and fuzzing continues.
"""

import json
import sys
import traceback

import atheris

with atheris.instrument_imports(include=["symvc"]):
    import symvc.documents.markdown  # noqa: F401
    from tests.fuzz.dictionaries import list_tokens
    from tests.fuzz.targets import TARGETS


def main():
    name, *flags = sys.argv[1:]
    tokens = list_tokens(name)
    seen = set()

    def run_input(data):
        text = "".join(tokens[byte % len(tokens)] for byte in data)
        try:
            TARGETS[name](text)
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            if (failure := f"{error!r:.80} at {frame.filename}:{frame.lineno}") not in seen:
                seen.add(failure)
                print(failure, json.dumps([name, text]), sep="\n", flush=True)

    atheris.Setup([sys.argv[0], "-max_len=48", "-timeout=5", "-verbosity=0", "-print_final_stats=1", *flags], run_input)
    atheris.Fuzz()


main()
