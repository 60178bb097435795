"""Long fuzzing. Needs the `fuzz` extra.

python tests/hostile/fuzz.py rules|sheet|action|record SECONDS    With atheris. A failing input is saved here.
python tests/hostile/fuzz.py http EXAMPLES                        With schemathesis, on a server of its own.
"""

import json
import os
import re
import sys
import tempfile
import threading
from pathlib import Path
from random import Random


def parser(name, seconds, folder):
    import atheris

    with atheris.instrument_imports(include=["kwdsl"]):
        from targets import TARGETS, seeds

    vocabulary = sorted({word for seed in seeds(name) for word in re.findall(rb"\w+|\S", seed)})

    def mutated(data, size, seed):
        """Mostly by whole words and lines, since a changed byte seldom gets past the grammar."""
        random = Random(seed)
        if random.random() < 0.2 or not data:
            return atheris.Mutate(data, size)
        parts = re.findall(rb"[^\n]*\n|[^\n]+" if random.random() < 0.3 else rb"\w+|\s+|.", data)
        at = random.choice([at for at, part in enumerate(parts) if part.strip()] or [0])
        parts[at] = random.choice((b"", random.choice(parts), random.choice(vocabulary), random.choice(vocabulary)))
        return b"".join(parts)[:size]

    for index, seed in enumerate(seeds(name)):
        (folder / str(index)).write_bytes(seed)
    options = [f"-max_total_time={seconds}", "-timeout=60", "-verbosity=0", "-print_final_stats=1"]
    atheris.Setup([sys.argv[0], *options, str(folder)], TARGETS[name], custom_mutator=mutated)
    atheris.Fuzz()


def http(examples, folder):
    """Most requests get a real seat, key and revision, or they would all be turned away at the door."""
    import httpx
    import schemathesis
    from hypothesis import HealthCheck, Phase, given, settings
    from hypothesis import strategies as st
    from schemathesis.checks import not_a_server_error
    from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance
    from targets import SKIRMISH

    from kwdsl.service import Service
    from kwdsl.web.server import Server, listen

    service, statuses = Service(folder, [SKIRMISH]), []
    with listen("127.0.0.1", 0) as listener:
        server = Server(service, listener)
        threading.Thread(target=server.run, daemon=True).start()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        document = httpx.get(f"{url}/openapi.json", trust_env=False).text
        # Schemathesis rewrites `prefixItems` into a form that it then rejects, so tuples go unchecked.
        schema = schemathesis.openapi.from_dict(json.loads(document.replace('"prefixItems"', '"x-prefixItems"')))
        for operation in (found.ok() for found in schema.exclude(path="/v1/watch").get_all_operations()):
            seats = service.call("create", {"game": "skirmish", "key": service.store.key})
            cases = st.one_of(operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode)

            @settings(
                max_examples=examples,
                deadline=None,
                database=None,
                suppress_health_check=list(HealthCheck),
                phases=[Phase.generate],
            )
            @given(case=cases, seat=st.sampled_from([seats.referee, *seats.sides.values(), None]))
            def call(case, seat):
                if seat and isinstance(case.body, dict):
                    real = {"seat": seat, "key": service.store.key, "game": "skirmish"}
                    real["revision"] = service.call("status", {"seat": seat}).revision
                    case.body = {name: real.get(name, value) for name, value in case.body.items()}
                checks = [not_a_server_error, status_code_conformance, response_schema_conformance]
                statuses.append(case.call_and_validate(base_url=url, checks=checks).status_code)
                if case.path == "/v1/delete" and statuses[-1] == 200:
                    service.call("restore", {"seat": seats.referee, "key": service.store.key})  # noqa: B023

            call()
        server.stop()
    print(len(statuses), "requests:", {status: statuses.count(status) for status in sorted(set(statuses))})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["KWDSL_CACHE"] = f"{scratch}/cache"
        (work := Path(scratch, "work")).mkdir()
        target, amount = sys.argv[1], int(sys.argv[2])
        http(amount, work) if target == "http" else parser(target, amount, work)
