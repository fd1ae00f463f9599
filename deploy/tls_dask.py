"""The `dask` command, mended so that the loss of one TLS peer closes no other connection.

After a failed write, Python leaves the error in OpenSSL's queue, which a thread's connections
share. The next one to be read fails with it, so a dead worker can cost the scheduler its client.
See https://github.com/python/cpython/issues/148594.

Importing this mends a process, and the workers that `dask` spawns import their main module. As a
--preload it would displace those in Dask's configuration.
"""

import ssl
import sys
from contextlib import suppress

_SPARE = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


class _Socket(ssl.SSLSocket):
    def close(self) -> None:
        """Empty the queue. Tornado closes a socket that has failed before it touches another."""
        super().close()
        with suppress(ssl.SSLError):  # Python has no call for this, but does it on this error
            _SPARE.set_ciphers("no such cipher")


ssl.SSLContext.sslsocket_class = _Socket

if __name__ == "__main__":
    from dask.__main__ import main

    sys.argv[0] = "dask"  # as its messages call it
    main()
