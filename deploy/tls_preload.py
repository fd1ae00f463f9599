"""A Dask preload that keeps the loss of one TLS peer from closing other connections.

After a failed write, Python leaves the error in OpenSSL's queue, which a thread's connections
share. The next one to be read fails with it, so a dead worker can cost the scheduler its client.
See https://github.com/python/cpython/issues/148594.
"""

import ssl
from contextlib import suppress

_SPARE = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


class _Socket(ssl.SSLSocket):
    def close(self) -> None:
        """Empty the queue. Tornado closes a socket that has failed before it touches another."""
        super().close()
        with suppress(ssl.SSLError):  # Python has no call for this, but does it on this error
            _SPARE.set_ciphers("no such cipher")


ssl.SSLContext.sslsocket_class = _Socket
