import os
from urllib.parse import quote

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

CHECKS = [not_a_server_error, status_code_conformance, response_schema_conformance]


@pytest.mark.parametrize("mode", list(GenerationMode))
def test_generated_requests_get_only_documented_answers(serve, export, until, mode):
    client = serve()
    review = client.post("/reviews").json()["id"]
    client.post(f"/reviews/{review}/files", content=export(range(3)))
    until(lambda: not client.get(f"/reviews/{review}").json()["busy"])
    schema = schemathesis.openapi.from_dict(client.get("/openapi.json").json())
    operations = [result.ok() for result in schema.get_all_operations()]
    statuses = set()

    for operation in operations:
        if mode.is_negative and not (operation.body or operation.query):
            continue
        usual = 3 if operation.path.startswith("/reviews") else 10

        @seed(0)
        @settings(
            max_examples=int(os.environ.get("SCHEMATHESIS_EXAMPLES", usual)),
            deadline=None,
            database=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(operation.as_strategy(generation_mode=mode), st.integers(0, 3))
        def check(case, die):
            if die < 3 and case.method != "DELETE":  # Mostly, get past the 404.
                if "{review}" in case.path:
                    case.path_parameters = {**case.path_parameters, "review": review}
                    for key in {"study", "copy"} & case.path_parameters.keys():
                        case.path_parameters[key] = die + 1
                elif case.path in ("/search", "/by_year", "/export"):
                    case.query = {**(case.query or {}), "review": review}
            if len(quote(str(case.query), errors="replace")) > 60_000:
                return  # The HTTP library refuses a head of 64 KB before any route sees it.
            response = case.call_and_validate(base_url=client.address, checks=CHECKS)
            statuses.add(response.status_code)

        check()

    assert (422 if mode.is_negative else 200) in statuses
    until(lambda: not client.get(f"/reviews/{review}").json()["busy"])
    assert "internal fault" not in client.get(f"/reviews/{review}").text
