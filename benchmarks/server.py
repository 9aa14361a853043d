"""
The throughput of `allennlp serve` with 32 clients at once, against one client, and its memory.

This starts its own server on a free loopback port. Each client posts one real abstract to
`/predict`, waits for the answer, and posts the next. One client is timed before and after the
many, each time for a sixth as long. The clients are bare sockets in one process, so that they
leave the cores to the server. Last, one client goes on beside a `/predict_batch` of 4 MB.

    python benchmarks/server.py
    python benchmarks/server.py --smoke
"""

from __future__ import annotations

import argparse
import asyncio
import json
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import cycle, islice
from pathlib import Path

import psutil

import pico_allen

EXPORT = Path(__file__).resolve().parents[2] / "shared/exports/screening_nagtegaal_2019.csv"
CLIENTS = 32


@dataclass
class Tally:
    """What happened in the runs with one number of clients."""

    seconds: float = 0.0
    errors: int = 0
    latencies: list[float] = field(default_factory=list)
    megabytes: list[float] = field(default_factory=list)

    @property
    def rate(self) -> float:
        return len(self.latencies) / self.seconds

    def __str__(self) -> str:
        cuts = statistics.quantiles(self.latencies, n=20, method="inclusive")
        return (
            f"{self.rate:7.1f} requests/s, median {1000 * cuts[9]:.0f} ms, "
            f"95th percentile {1000 * cuts[18]:.0f} ms, {self.errors} errors"
        )


def post(route: bytes, value: object) -> bytes:
    """A whole HTTP request."""
    body = json.dumps(value).encode()
    return (
        b"POST %b HTTP/1.1\r\nHost: localhost\r\n"
        b"Content-Type: application/json\r\nContent-Length: %d\r\n\r\n%b"
    ) % (route, len(body), body)


def first_abstracts(export: Path, most: int) -> list[dict[str, str]]:
    """The title and abstract of the export's first records that have one."""
    records = islice((each for each in pico_allen.read(export) if each.get("abstract")), most)
    return [{"title": each.get("title", ""), "abstract": each["abstract"]} for each in records]


async def beside_a_batch(port: int, texts: list[dict[str, str]], size: int, records: int) -> str:
    """How long single requests take while one batch of `size` characters is labelled."""
    whole = " ".join(text["abstract"] for text in texts).encode("ascii", "ignore").decode()
    whole, step = whole * (size // len(whole) + 1), size // records
    batch = [{"abstract": whole[at * step : (at + 1) * step]} for at in range(records)]
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    start, tally = time.perf_counter(), Tally()
    writer.write(post(b"/predict_batch", batch))
    answered = asyncio.ensure_future(reader.readline())
    requests = cycle(post(b"/predict", text) for text in texts)
    while not answered.done():
        await client(port, requests, time.perf_counter() + 0.1, tally)
    writer.close()
    if b" 200 " not in answered.result() or tally.errors:
        sys.exit(f"a request failed: {answered.result()!r}")
    seconds, longest = time.perf_counter() - start, max(tally.latencies)
    return (
        f"beside {size:,} characters in {records} records, which took {seconds:.1f} s: median "
        f"{statistics.median(tally.latencies):.2f} s, longest {longest:.2f} s "
        f"({longest / seconds:.3f} of the batch's time)"
    )


async def client(port: int, requests: Iterator[bytes], end: float, tally: Tally) -> None:
    """Post until `end`, on one connection. Losing it is an error, and ends this client."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    try:
        while (start := time.perf_counter()) < end:
            writer.write(next(requests))
            async with asyncio.timeout(60):
                head = await reader.readuntil(b"\r\n\r\n")
                length = int(head.lower().split(b"content-length:")[1].split()[0])
                body = await reader.readexactly(length)
            if head.startswith(b"HTTP/1.1 200") and b'"pico_labels"' in body:
                tally.latencies.append(time.perf_counter() - start)
            else:
                tally.errors += 1
    except (OSError, EOFError):
        tally.errors += 1
    finally:
        writer.close()


async def measure(pid: int, port: int, requests: list[bytes], seconds: float) -> list[Tally]:
    """The tallies of the warm-up, of one client and of many."""
    server, stream = psutil.Process(pid), cycle(requests)
    warm_up, one, many = tallies = [Tally(), Tally(), Tally()]
    short = seconds / 6
    runs = [(warm_up, CLIENTS, short), (one, 1, short), (many, CLIENTS, seconds), (one, 1, short)]
    for tally, clients, duration in runs:
        start = time.perf_counter()
        jobs = [client(port, stream, start + duration, tally) for _ in range(clients)]
        running = asyncio.ensure_future(asyncio.gather(*jobs))
        while not running.done():
            await asyncio.wait([running], timeout=duration / 60)
            tally.megabytes.append(server.memory_info().rss / 1e6)
        running.result()
        tally.seconds += time.perf_counter() - start
    return tallies


def main() -> int:
    """Print the figures. The status is 1 if any request failed."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--export", type=Path, default=EXPORT, help="where the abstracts are from")
    parser.add_argument("--seconds", type=float, default=60, help="how long the many clients run")
    parser.add_argument("--smoke", action="store_true", help="a run too short to mean anything")
    args = parser.parse_args()
    texts = first_abstracts(args.export, 64 if args.smoke else 2000)
    requests = [post(b"/predict", text) for text in texts]

    command = [sys.executable, "-c", "from pico_allen.commands.main import run; run()"]
    with subprocess.Popen([*command, "serve", "-p", "0"], stdout=subprocess.PIPE) as server:
        try:
            found = re.search(rb"127\.0\.0\.1:(\d+)", server.stdout.readline())  # type: ignore[union-attr]
            if not found:
                sys.exit("the server did not start")
            seconds = 3 if args.smoke else args.seconds
            tallies = asyncio.run(measure(server.pid, int(found[1]), requests, seconds))
            size = 100_000 if args.smoke else 4_000_000
            for records in (250, 20):  # 20 are as long as a record may be.
                print(asyncio.run(beside_a_batch(int(found[1]), texts, size, records)))
        finally:
            server.terminate()

    _, one, many = tallies
    quarter = max(1, len(many.megabytes) // 4)
    first, last = map(statistics.mean, (many.megabytes[:quarter], many.megabytes[-quarter:]))
    print(f" 1 client:  {one}")
    print(f"{CLIENTS} clients: {many}")
    print(f"throughput: {many.rate / one.rate:.2f} times that of one client")
    print(
        f"memory: {first:.0f} MB in the first quarter, {last:.0f} MB in the last "
        f"({last / first:.3f} times), {max(many.megabytes):.0f} MB at most"
    )
    return int(any(tally.errors for tally in tallies))


if __name__ == "__main__":
    sys.exit(main())
