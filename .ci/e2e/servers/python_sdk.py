"""An ordinary server on the Python SDK, with its defaults: python_sdk.py stdio|streamable-http|sse [PORT]."""

import sys

from mcp.server.fastmcp import Context, FastMCP
from pydantic import BaseModel

server = FastMCP("shop", host="127.0.0.1", port=int(sys.argv[2]) if len(sys.argv) > 2 else 0, log_level="ERROR")


class Quote(BaseModel):
    eur: float


@server.tool()
async def quote(kg: float, ctx: Context) -> Quote:
    """Quotes the shipping of a parcel."""
    await ctx.report_progress(1, 1)
    return Quote(eur=2 * kg)


@server.resource("shop://hours")
def hours() -> str:
    """When the shop is open."""
    return "Nine to five"


@server.resource("shop://orders/{number}")
def order(number: str) -> str:
    """One order."""
    return f"Order {number}"


@server.prompt()
def greet(name: str) -> str:
    """Greets a customer."""
    return f"Greet {name}."


server.run(sys.argv[1])
