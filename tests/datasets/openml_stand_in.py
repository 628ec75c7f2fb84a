"""A loopback server that answers the openml client as OpenML's REST API does."""

import hashlib
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit
from xml.sax.saxutils import escape

import numpy as np

NAMESPACE = 'xmlns:oml="http://openml.org/openml"'


@dataclass
class Entry:
    name: str
    arff: bytes
    qualities: dict = field(default_factory=dict)
    fields: dict = field(default_factory=dict)
    recorded_description: str | None = None
    fault: str | None = None  # "truncated", "hung up", "gone" or "silent"


def numeric_entry(name, class_sizes, features, listed_sizes=None, **fields):
    labels = np.repeat(np.arange(len(class_sizes)), class_sizes)
    values = np.random.default_rng(len(labels)).normal(labels[:, None], 1, (len(labels), features))
    lines = [f"@relation {name}", *(f"@attribute x{j} numeric" for j in range(features))]
    lines += ["@attribute class {" + ",".join(f"c{c}" for c in range(len(class_sizes))) + "}", "@data"]
    lines += [",".join([*map("{:.3f}".format, row), f"c{c}"]) for row, c in zip(values, labels, strict=True)]
    sizes = listed_sizes or class_sizes
    qualities = {
        "MajorityClassSize": max(sizes),
        "MinorityClassSize": min(sizes),
        "NumberOfClasses": len(sizes),
        "NumberOfFeatures": features + 1,
        "NumberOfInstances": sum(sizes),
        "NumberOfMissingValues": 0,
        "NumberOfNumericFeatures": features,
        "NumberOfSymbolicFeatures": 1,
    }
    return Entry(name, "\n".join(lines).encode(), qualities, fields)


def element(tag, content):
    return f"<oml:{tag} {NAMESPACE}>{content}</oml:{tag}>"


def leaves(values):
    pairs = [
        (tag, one) for tag, value in values.items() for one in (value if isinstance(value, list) else [value])
    ]
    return "".join(
        f"<oml:{tag}>{escape(str(value))}</oml:{tag}>" for tag, value in pairs if value is not None
    )


class StandIn(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.entries, self.suites, self.requests = {}, {}, []
        self.mood = "well"  # or "silent", "html"
        self.stopping = threading.Event()
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.url = f"{self.origin}/api/v1/xml"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.stopping.set()
        self.shutdown()
        self.server_close()

    def description(self, id):
        entry, url = self.entries[id], f"{self.origin}/data/v1/download/{id}/data.arff"
        if entry.recorded_description:
            return re.sub(
                r"(?<=<oml:(url)>)[^<]*|(?<=<oml:parquet_url>)[^<]*", url, entry.recorded_description
            )
        fields = self.summary(id) | {"url": url, "parquet_url": f"{self.origin}/datasets/{id}.pq"}
        fields |= {"default_target_attribute": "class", "md5_checksum": hashlib.md5(entry.arff).hexdigest()}
        return element("data_set_description", leaves({"id": id} | fields | entry.fields))

    def summary(self, id):
        entry = self.entries[id]
        usual = {
            "name": entry.name,
            "version": 1,
            "uploader": 1,
            "status": "active",
            "format": "ARFF",
            "file_id": id,
        }
        return {key: entry.fields.get(key, value) for key, value in usual.items()}

    def suite(self, key):
        if key not in self.suites:
            return None
        about = {"id": 1, "main_entity_type": "task", "name": key, "description": "A suite"}
        about |= {"status": "active", "creation_date": "2020-01-01T00:00:00", "creator": 1}
        members = element("data", leaves({"data_id": self.suites[key]}))
        return element("study", leaves(about) + members + element("tasks", leaves({"task_id": [7, 8]})))

    def listing(self, offset, limit):
        active = [id for id in sorted(self.entries) if self.summary(id)["status"] == "active"]
        rows = []
        for id in active[offset : offset + limit]:
            qualities = self.entries[id].qualities.items()
            listed = "".join(
                f'<oml:quality name="{name}">{value:.1f}</oml:quality>' for name, value in qualities
            )
            rows.append(f"<oml:dataset>{leaves({'did': id} | self.summary(id))}{listed}</oml:dataset>")
        return element("data", "".join(rows)) if rows else None


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, path = self.server, urlsplit(self.path).path
        server.requests.append(self.path)
        if server.mood == "silent":
            server.stopping.wait()
        elif server.mood == "html":
            self.reply(502, b"<html><body>Bad Gateway<br></body></html>")
        elif "api_key=stale" in self.path:
            self.answer(None, 103, "Authentication failed")
        elif match := re.fullmatch(r"/api/v1/xml/study/(.+)", path):
            self.answer(server.suite(match[1]), 601, "Unknown study")
        elif match := re.fullmatch(r"/api/v1/xml/data/list/limit/(\d+)/offset/(\d+)", path):
            self.answer(server.listing(int(match[2]), int(match[1])), 372, "No results")
        elif match := re.fullmatch(r"/api/v1/xml/data/(\d+)", path):
            id = int(match[1])
            self.answer(server.description(id) if id in server.entries else None, 111, "Unknown dataset")
        elif match := re.fullmatch(r"/data/v1/download/(\d+)/data.arff", path):
            self.download(server.entries[int(match[1])])
        else:
            self.answer(None, 100, "Function not valid")

    def download(self, entry):
        half = entry.arff[: len(entry.arff) // 2]
        if entry.fault == "silent":
            self.server.stopping.wait()
        elif entry.fault == "gone":
            self.reply(404, b"Not Found")
        elif entry.fault == "hung up":
            self.reply(200, half, length=len(entry.arff))
        else:
            self.reply(200, half if entry.fault == "truncated" else entry.arff)

    def answer(self, xml, code, message):
        self.reply(
            200 if xml else 412,
            (xml or element("error", leaves({"code": code, "message": message}))).encode(),
        )

    def reply(self, status, body, length=None):
        self.send_response(status)
        self.send_header("Content-Type", "text/plain")
        self.send_header("Content-Length", str(length or len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
