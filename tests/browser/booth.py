"""A portal of one small page, which a test changes by editing its text."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

USER, PASSWORD = "shop77", "p@ss w0rd&9"
PLATE, NEIGHBOUR, TEST_CAR = "123가4567", "98나4567", "11가9070"
CARS = {"c501": NEIGHBOUR, "c502": PLATE, "c503": TEST_CAR}
COUPONS = {"k10": "종일권(유료)", "k20": "종일권", "k30": "1시간"}

LOGIN = """<form method="post" action="/login"><label>아이디 <input id="user" name="user"></label>
<label>비밀번호 <input id="word" name="word" type="password"></label><button id="enter">로그인</button></form>"""
HOME = """<h1>할인 관리</h1><!--top-->
<form onsubmit="search(); return false"><label>차량번호 <input id="digits"></label><button id="find">검색</button></form>
<table id="cars"><tbody></tbody></table>
<div id="work" hidden><h2>선택 차량 <b id="car"></b></h2><!--work-->
<h3>할인권</h3><ul id="coupons"></ul>
<h3>할인 내역</h3><table id="given"><tbody></tbody></table></div>
<script>
const $ = (selector) => document.querySelector(selector);
const ask = (path, fields) => fetch(path, {method: "POST", body: new URLSearchParams(fields)}).then((r) => r.json());
let chosen;
async function search() {
  const cars = await ask("/cars", {digits: $("form input").value});
  $("#cars tbody").innerHTML = cars.map((c) => `<tr onclick="show('${c.id}')"><td>${c.plate}</td><td>09:10</td></tr>`).join("");
}
async function show(id) {
  const car = await ask("/car", {id: chosen = id});
  $("#work").hidden = false;
  $("#car").textContent = car.plate;
  $("#coupons").innerHTML = car.coupons.map((c) => `<li><span>${c.name}</span> <button onclick="give('${c.code}')">적용</button></li>`).join("");
  draw(car.given);
}
function draw(given) {
  $("#given tbody").innerHTML = given.map((g) => `<tr><td>${g.name}</td><td>${g.by}</td></tr>`).join("");
}
async function give(code) {
  /*before*/ await ask("/give", {carId: chosen, coupon: code}); /*after*/
}
</script>"""
STEPS = {
    "login": [
        {"fill": "#user", "with": "{username}"},
        {"fill": "#word", "with": "{password}"},
        {"click": "#enter"},
    ],
    "search": [
        {"fill": "#digits", "with": "{plate_last4}"},
        {"click": "#find"},
        {"pick": "#cars tbody tr", "showing": "{plate}"},
    ],
    "discount": [{"pick": "#coupons li", "showing": "{coupon}", "then": "button", "commits": True}],
    "check": {"car": "#car", "applied": "#given tbody tr", "ours": "{username}"},
}


class Booth:
    def __init__(self):
        self.pages = {"/": LOGIN, "/home": HOME}
        self.redirects = {}  # From a path to a status and a place.
        self.given = []  # Plate and coupon name.
        self.requests = []
        self.stores = True
        self.asks_first = False  # The write stores nothing until it comes with `sure`.
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _handler(self))
        self.url = f"http://127.0.0.1:{self._server.server_port}/"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def edit(self, edits):
        for old, new in edits.items():
            assert any(old in page for page in self.pages.values()), old
            self.pages = {path: page.replace(old, new) for path, page in self.pages.items()}

    def paths(self):
        return [path for path, _ in self.requests]

    def answer(self, path, fields):
        self.requests.append((path, fields))
        if path == "/give" and self.asks_first and "sure" not in fields:
            return 200, {"ask": True}
        if path == "/give" and self.stores:
            self.given.append((CARS[fields["carId"]], COUPONS[fields["coupon"]]))
        if path in self.redirects:
            return self.redirects[path]
        if path == "/login":
            return 302, "/home" if (fields.get("user"), fields.get("word")) == (USER, PASSWORD) else "/"
        if path == "/cars":
            return 200, [
                {"id": id, "plate": plate} for id, plate in CARS.items() if fields["digits"] in plate
            ]
        if path == "/car":
            plate = CARS[fields["id"]]
            given = [{"name": name, "by": USER} for car, name in self.given if car == plate]
            coupons = [{"code": code, "name": name} for code, name in COUPONS.items()]
            return 200, {"plate": plate, "coupons": coupons, "given": given}
        return 200, self.pages.get(path, {"ok": True})


def _handler(booth):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            address = urlsplit(self.path)
            body = self.rfile.read(int(self.headers.get("content-length", 0))).decode()
            status, content = booth.answer(address.path, dict(parse_qsl(body or address.query)))
            is_page = isinstance(content, str)
            self.send_response(status)
            self.send_header("content-type", "text/html; charset=utf-8" if is_page else "application/json")
            if status != 200:
                self.send_header("location", content)
            self.end_headers()
            self.wfile.write((content if is_page else json.dumps(content)).encode())

        do_GET = do_POST

        def log_message(self, *arguments):
            pass

    return Handler
