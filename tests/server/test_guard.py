"""Every request here goes to the test's own server; only the headers name other sites."""

import pytest

LINK = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:1234"}, 200),
        ({"Host": "[::1]:8000"}, 200),
        ({"Host": "localhost:1234", "Origin": "http://localhost:1234"}, 200),
        ({"Host": "other.example"}, 403),
        ({"Host": "other.example", "Origin": "http://other.example"}, 403),
        ({"Host": "localhost.other.example"}, 403),
        ({"Host": "127.0.0.1.other.example"}, 403),
        ({"Host": "localhost:1@other.example"}, 403),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "localhost:1234", "Origin": "http://localhost:4321"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        (LINK, 403),
    ],
)
def test_hosts_and_origins(client, headers, status):
    for response in (
        client.post("/predict", json={}, headers=headers),
        client.get("/info", headers=headers),
    ):
        assert response.status_code == status
        assert "access-control-allow-origin" not in response.headers


def test_another_site_may_link_to_the_page_but_not_frame_it(client):
    response = client.get("/", headers=LINK)
    assert response.status_code == 200
    assert "frame-ancestors 'none'" in response.headers["content-security-policy"]
    assert "unsafe" not in response.headers["content-security-policy"]
    assert client.get("/", headers=LINK | {"Sec-Fetch-Dest": "iframe"}).status_code == 403


def test_a_proxy_can_be_named(serve):
    client = serve(allowed_hosts=("Lab.example",))
    for headers in ({"Host": "lab.example:8000"}, {"Origin": "https://lab.example"}):
        assert client.post("/predict", json={}, headers=headers).status_code == 200
    refused = client.get("/", headers={"Host": "other.example"})
    assert "--allow-host other.example" in refused.json()["detail"]


@pytest.mark.parametrize(("token", "status"), [(None, 403), ("sesame", 200)])
def test_a_shared_server_goes_by_any_name_only_with_a_token(serve, token, status):
    client = serve(host="0.0.0.0", token=token)
    assert client.get("/health", headers={"Host": "lab.example"}).status_code == status


def test_the_token_guards_every_route_but_health(serve):
    client = serve(token="sesame")
    paths = client.get("/openapi.json").json()["paths"] | {"/read": ["post"]}
    routes = [(method, path) for path in paths for method in paths[path] if path != "/health"]
    assert len(routes) > 10
    for method, path in routes:
        assert client.request(method, path).status_code == 401, path
    for wrong in (b"Bearer sesam", b"Bearer sesame2", b"Basic sesame", b"Bearer \xe9", b"Bearer"):
        assert client.get("/info", headers={"Authorization": wrong}).status_code == 401
    assert client.get("/info", headers={"Authorization": "Bearer sesame"}).status_code == 200
    assert client.get("/health").status_code == 200
    right = {"Authorization": "Bearer sesame"}
    assert client.patch("/reviews/none", json={}, headers=right).status_code == 404


def test_a_static_folder_replaces_the_page_and_nothing_beside_it_is_served(serve, tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "index.html").write_text("<p>Mine</p>")
    (tmp_path / "site" / "app.js").write_text("1")
    (tmp_path / "private.txt").write_text("private")
    client = serve(static_dir=str(tmp_path / "site"))
    assert client.get("/").text == "<p>Mine</p>"
    assert client.get("/app.js").text == "1"
    for path in ("/%2e%2e/private.txt", "/%00", "/" + "a" * 5000):
        assert client.get(path).status_code == 404
    assert client.post("/predict", json={"text": "Pain fell."}).json()["labels"] == ["RESULTS"]
