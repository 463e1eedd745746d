import subprocess
import sys

FIRST = """
import asyncio, sys
from supafone_sidecar import supercharge

class Agent:
    def inject(self, steer): ...

async def main():
    async with supercharge(Agent(), audit=None):
        print(*(name for name in sys.modules if name.startswith("supafone_adapters.")))

asyncio.run(main())
"""


def test_the_first_supercharge_imports_only_the_adapter_that_it_needs():
    ended = subprocess.run([sys.executable, "-c", FIRST], capture_output=True, text=True)
    assert ended.stdout.split() == ["supafone_adapters.generic"], ended.stderr
