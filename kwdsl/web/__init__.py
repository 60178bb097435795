"""The HTTP transport for the service's calls, and the browser table that is built on them."""
