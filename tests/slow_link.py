"""A proxy on loopback that delays all that passes, each way, and keeps its order."""

import asyncio
import random
import threading
from contextlib import contextmanager, suppress

from browsing import free_port


@contextmanager
def slow_link(to_port, least=0.0, most=0.15, seed=0):
    """Yields its address. Delays are in seconds."""
    loop, chance, port = asyncio.new_event_loop(), random.Random(seed), free_port()

    async def carry(reader, writer):
        chunks = asyncio.Queue()

        async def deliver():
            with suppress(OSError):
                while (item := await chunks.get())[1]:
                    await asyncio.sleep(item[0] - loop.time())
                    writer.write(item[1])
                    await writer.drain()
            writer.close()

        delivering = asyncio.create_task(deliver())
        with suppress(OSError):
            while chunk := await reader.read(2**18):
                chunks.put_nowait((loop.time() + chance.uniform(least, most), chunk))
        chunks.put_nowait((0, b""))
        await delivering

    async def connected(reader, writer):
        with suppress(OSError, asyncio.CancelledError):
            from_server, to_server = await asyncio.open_connection("127.0.0.1", to_port)
            await asyncio.gather(carry(reader, to_server), carry(from_server, writer))
        writer.close()

    async def serve():
        async with await asyncio.start_server(connected, "127.0.0.1", port):
            listening.set()
            await stopping.wait()

    def run():
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            runner.run(serve())

    listening, stopping = threading.Event(), asyncio.Event()
    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    listening.wait()
    try:
        yield f"127.0.0.1:{port}"
    finally:
        loop.call_soon_threadsafe(stopping.set)
        thread.join(5)
