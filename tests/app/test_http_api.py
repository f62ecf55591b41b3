import json
import mimetypes
import random
import re
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from served import served

import stowly
from stowly.core import limits

PROBLEM = {
    "units": {"length": "cm", "weight": "kg"},
    "containers": [{"name": "crate", "length": 40, "width": 40, "height": 100, "count": None}],
    "items": [{"name": "cube", "length": 40, "width": 40, "height": 30, "weight": 2, "quantity": 5}],
}
ENDLESS = {
    "containers": [{"name": "hold", "length": 587, "width": 233, "height": 220}],
    "items": [
        {"name": f"box {i}", "length": 41 + 7 * i, "width": 67 - 3 * i, "height": 29 + 5 * i, "quantity": 40}
        for i in range(8)
    ],
}


def client_of(address):
    return httpx.Client(base_url=address, timeout=120, trust_env=False)


@pytest.fixture(scope="module")
def client():
    with served() as address, client_of(address) as client:
        yield client


@pytest.fixture(scope="module")
def plan(client):
    return client.post("/api/pack?seconds=0.1", json=PROBLEM).json()


def job_state(client, name, until=lambda state: state["done"]):
    while not until(state := client.get(f"/api/jobs/{name}").json()):
        time.sleep(0.02)
    return state


def run_job(client, **order):
    started = client.post("/api/jobs", json={"seconds": 0.1, **order})
    assert started.status_code == 202, started.text
    return job_state(client, started.json()["id"])


def test_a_problem_is_answered_with_a_valid_plan(plan):
    assert sorted(len(container["boxes"]) for container in plan["containers"]) == [2, 3]
    assert stowly.check(plan) == []


def test_pallets_open_quantities_and_cartons_that_shrink_are_part_of_a_problem(client):
    def packed(**changes):
        answer = client.post("/api/pack?seconds=0.5", json=PROBLEM | changes).json()
        assert stowly.check(answer) == []
        return answer

    hold, cube = {"name": "hold", "length": 200, "width": 100, "height": 150}, PROBLEM["items"][0]
    skid = {"name": "skid", "length": 80, "width": 80, "height": 100, "deck": 15, "count": None}
    assert [len(pallet["boxes"]) for pallet in packed(containers=[hold], pallets=[skid])["pallets"]] == [5]
    assert len(packed(containers=[hold], items=[cube | {"quantity": None}])["containers"][0]["boxes"]) >= 50
    carton = packed(containers=[hold | {"shrink": True}], items=[cube | {"quantity": 2}])["containers"][0]
    assert carton["length"] * carton["width"] * carton["height"] == 2 * 40 * 40 * 30


@pytest.mark.parametrize(
    ("query", "body", "cause"),
    [
        ("", b"", "not valid JSON"),
        ("", b'{"items": [], "items": []}', "given twice"),
        ("", b"[" * 100_000, "nested too deeply"),
        ("", json.dumps(PROBLEM).replace("30", "NaN"), "height"),
        ("", json.dumps({**PROBLEM, "preferences": ["frobnicate the cubes"]}), "frobnicate"),
        ("?seconds=1000", json.dumps(PROBLEM), "at most 120 seconds"),
        ("?seconds=nan", json.dumps(PROBLEM), "seconds"),
        ("?seed=many", json.dumps(PROBLEM), "seed"),
        ("?method=magic", json.dumps(PROBLEM), "magic"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_gets_422_and_its_cause(client, query, body, cause):
    answer = client.post(f"/api/pack{query}", content=body)
    assert answer.status_code == 422
    assert cause in answer.json()["detail"]


def test_no_request_can_name_a_file_or_a_model(client, tmp_path):
    file = tmp_path / "problem.json"
    file.write_text(json.dumps(PROBLEM))
    assert client.post("/api/pack", json=str(file)).status_code == 422
    for fields in (
        {"problem": str(file)},
        {"plan": str(file)},
        {"problem": PROBLEM, "containers": [str(file)]},
        {"problem": PROBLEM, "weights": str(tmp_path)},
        {"problem": PROBLEM, "model_url": str(client.base_url)},
    ):
        assert client.post("/api/jobs", json=fields).status_code == 422
    assert "not a preset" in run_job(client, problem=PROBLEM, containers=[{"preset": str(file)}])["error"]
    assert "rules" in run_job(client, problem={**PROBLEM, "rules": str(file)})["error"]
    assert client.get("/static/..%2Fguard.py").status_code == 404


def test_pinning_a_box_holds_what_carries_it(client, plan):
    tall = next(index for index, container in enumerate(plan["containers"]) if len(container["boxes"]) == 3)
    (result,) = run_job(client, plan=plan, pin=[[tall, 1]])["results"]
    assert [box for _, box in result["pinned"]] == [0, 1]
    assert "no such box" in run_job(client, plan=plan, pin=[[0, 9]])["error"]


def test_an_edited_plan_is_neither_shown_nor_printed(client, plan):
    assert client.post("/api/plans/csv", json=plan).text.count("cube") == 5
    edited = json.loads(json.dumps(plan))
    edited["containers"][0]["boxes"][1]["z"] = 10
    for answer in (
        client.post("/api/plans/html", json=edited),
        client.post("/api/open", files={"file": ("plan.json", json.dumps(edited))}),
    ):
        assert answer.status_code == 422
        assert "not valid" in answer.json()["detail"]


def test_entries_are_read_one_by_one_and_of_two_that_conflict_the_later_is_refused(client):
    on, off = ({"rules": [{"rule": rule, "items": "cube"}]} for rule in ("on_floor", "off_floor"))
    entries = [{"sentence": "frobnicate", "read": True}, on, {"sentence": "nothing on the cubes", "read": True}, off]
    entries.append({"sentence": "only a model could read this", "read": True, **on})
    answers = client.post("/api/rules", json={"problem": PROBLEM, "entries": entries}).json()["entries"]
    assert ["detail" in answer for answer in answers] == [True, False, False, True, False]
    assert answers[2]["rules"][0]["rule"] == "nothing_on"
    assert "contradict" in answers[3]["detail"]


@pytest.mark.parametrize("seed", range(3))
def test_a_moved_box_has_faults_exactly_when_the_plan_fails_its_check(client, seed):
    van = {"name": "van", "length": 300, "width": 120, "height": 90, "door": {"width": 120, "height": 90}}
    plan = client.post("/api/pack?seconds=0.1", json={**PROBLEM, "containers": [van]}).json()
    rng, held, sound = random.Random(seed), [], set()
    for _ in range(15):
        box = rng.randrange(5)
        place = {"x": rng.randrange(0, 280, 20), "y": rng.choice([0, 40, 80]), "z": rng.choice([0, 0, 0, 0, 30])}
        moved = plan["containers"][0]["boxes"][box] | place
        answer = client.post("/api/edit", json={"plan": plan, "remove": [box], "add": [moved], "held": held}).json()
        assert answer["plan"]["containers"][0]["boxes"][answer["added"][0][1]] == moved
        assert bool(answer["faults"]) == bool(stowly.check(answer["plan"]))
        # The boxes are put in an order that can be followed.
        assert not [fault for fault in answer["faults"] if "loaded earlier" in fault["words"]]
        sound.add(not answer["faults"])
        plan, held = (plan, held) if answer["faults"] else (answer["plan"], answer["held"])
    assert sound == {True, False}


def test_a_container_that_is_emptied_by_hand_drops_out_and_no_box_can_be_made_up(client, plan):
    boxes = plan["containers"][0]["boxes"]
    answer = client.post("/api/edit", json={"plan": plan, "remove": [*range(len(boxes))], "held": [[1, 0]]}).json()
    assert (len(answer["plan"]["containers"]), answer["held"], stowly.check(answer["plan"])) == (1, [[0, 0]], [])
    for wrong in ({"add": boxes[:1]}, {"add": [boxes[0] | {"item": "ghost"}]}, {"remove": [9]}, {"held": [[7, 0]]}):
        assert client.post("/api/edit", json={"plan": plan, **wrong}).status_code == 422


def test_scripts_have_their_own_type_whatever_the_system_says():
    mimetypes.add_type("text/plain", ".js")
    with served() as address, client_of(address) as client:
        for script in ("/static/main.js", "/viewer/dom.js"):
            assert client.get(script).headers["content-type"].startswith("text/javascript")


def test_a_question_comes_back_as_data_and_its_answer_settles_it(client):
    files = {"file": ("list.csv", "Goods,Pallets,Size (cm),Weight (kg)\nWater,2,120x80x150,1500")}
    answer = client.post("/api/open", files=files).json()["question"]["answers"][1]
    assert answer["cargo"].startswith("2 boxes, 1.5 t")
    opened = client.post("/api/open", files=files, data={"columns": json.dumps(answer["columns"])})
    assert opened.json()["problem"]["items"][0]["weight"] == 750


def test_a_refused_list_comes_back_with_its_columns(client):
    answer = client.post("/api/open", files={"file": ("list.csv", "name,length_mm,width_mm,zq\nbox,3,2,1\n")})
    assert answer.status_code == 422
    assert [column["header"] for column in answer.json()["columns"]] == ["name", "length_mm", "width_mm", "zq"]


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "shop.example"},
        {"Host": "127.0.0.1.shop.example"},
        {"Origin": "https://shop.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_other_sites_are_refused(client, headers):
    assert client.post("/api/pack", json=PROBLEM, headers=headers).status_code == 403


def test_a_token_is_needed_once_there_is_one():
    with served(token="open-sesame") as address, client_of(address) as client:
        assert client.get("/").status_code == 200
        assert client.get("/api/options").status_code == 401
        assert client.get("/api/options", headers={"Authorization": "Bearer open-barley"}).status_code == 401
        headers = {"Authorization": "Bearer open-sesame", "Host": "dock.example"}
        assert client.get("/api/options", headers=headers).status_code == 200


def test_a_large_upload_is_refused_whether_or_not_it_declares_its_size(client, monkeypatch):
    monkeypatch.setattr(limits, "MAX_REQUEST_BYTES", 1000)
    assert client.post("/api/pack", content=b" " * 1001).status_code == 413
    assert client.post("/api/pack", content=iter([b" " * 600] * 2)).status_code == 413


def test_a_stalled_upload_gives_its_turn_back():
    with served(jobs=1, upload_seconds=0.1) as address, client_of(address) as client:
        with socket.create_connection(("127.0.0.1", client.base_url.port)) as stalled:
            stalled.sendall(b"POST /api/pack HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{")
            assert b" 408 " in stalled.recv(100)
        assert client.post("/api/pack", content="[]").status_code == 422


def test_a_full_server_says_so_still_serves_the_page_and_stops_on_request():
    with served(jobs=1, queue_seconds=0.05) as address, client_of(address) as client:
        name = client.post("/api/jobs", json={"problem": ENDLESS, "seconds": 100}).json()["id"]
        job_state(client, name, until=lambda state: state["version"] or state["done"])
        with ThreadPoolExecutor(20) as pool:
            answers = list(pool.map(lambda _: client.post("/api/pack", json=PROBLEM), range(20)))
        assert {(answer.status_code, answer.headers["Retry-After"]) for answer in answers} == {(503, "2")}
        assert client.get("/").status_code == 200
        client.post(f"/api/jobs/{name}/stop")
        assert stowly.check(job_state(client, name)["results"][0]["plan"]) == []
        assert client.post("/api/pack?seconds=0.1", json=PROBLEM).status_code == 200


def test_openapi_describes_the_documents_and_every_reference_resolves(client):
    text = client.get("/openapi.json").text
    description = json.loads(text)
    body = description["paths"]["/api/pack"]["post"]["requestBody"]["content"]["application/json"]["schema"]
    assert body == {"$ref": "#/components/schemas/Problem"}
    assert set(re.findall(r"#/components/schemas/([\w-]+)", text)) <= set(description["components"]["schemas"])


def test_the_command_listens_on_loopback_and_names_a_busy_port():
    command = [sys.executable, "-m", "stowly", "serve", "--port"]
    with subprocess.Popen([*command, "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            address, port = re.search(r"(http://127\.0\.0\.1:(\d+))", server.stdout.readline()).groups()
            with client_of(address) as client:
                assert "Pack cargo" in client.get("/").text
            second = subprocess.run([*command, port], capture_output=True, text=True)
        finally:
            server.kill()
    assert second.returncode == 2
    assert "Try another --host or --port" in second.stderr
