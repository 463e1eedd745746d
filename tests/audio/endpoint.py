"""A strict stand-in for OpenAI's transcription endpoint, on loopback."""

import email
import io
import json
import threading
import wave
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer


@contextmanager
def transcription_endpoint(monkeypatch, *replies):
    """Each reply is text or an HTTP status. Yields the seconds of audio in each request."""
    waiting, lengths = list(replies), []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["content-length"]))
            head = f"Content-Type: {self.headers['content-type']}\r\n\r\n".encode()
            parts = {
                part.get_param("name", header="content-disposition"): part.get_payload(decode=True)
                for part in email.message_from_bytes(head + body).get_payload()
            }
            asked = self.path, self.headers["authorization"], parts.get("model"), len(parts)
            is_right = asked == ("/v1/audio/transcriptions", "Bearer no-key", b"small", 2)
            with wave.open(io.BytesIO(parts["file"])) as wav:
                lengths.append(wav.getnframes() / wav.getframerate())
            reply = waiting.pop(0) if is_right else 400
            self.send_response(reply if isinstance(reply, int) else 200)
            self.send_header("content-type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps({"text": reply}).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        url = f"http://127.0.0.1:{server.server_port}/v1"
        monkeypatch.setenv("SUPAFONE_TRANSCRIBER_BASE_URL", url)
        monkeypatch.setenv("OPENAI_API_KEY", "not-for-this-host")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield lengths
        finally:
            server.shutdown()
