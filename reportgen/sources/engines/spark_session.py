"""A Spark session for one dataset. One that was already running is left as it was found."""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

from pyspark.sql import SparkSession

from reportgen.errors import ConfigError, MachineError
from reportgen.sources.engines.url import Address
from reportgen.sources.scratch import private_folder

_QUIET = {"spark.ui.enabled": "false", "spark.ui.showConsoleProgress": "false", "spark.log.level": "OFF"}
_LOOPBACK = {"spark.driver.host": "127.0.0.1", "spark.driver.bindAddress": "127.0.0.1"}


@contextmanager
def open_spark(address: Address) -> Iterator[Any]:
    with ExitStack() as stack:
        if address.scheme == "sc":
            session = _connect(address)
        elif running := SparkSession.getActiveSession():
            if running.conf.get("spark.master", None) != address.url:
                raise ConfigError(
                    f"{address.key} is not the master of the Spark session that this process already runs. "
                    "Name that master, or pass a DataFrame."
                )
            yield running
            return
        else:
            session = _start(address, stack)
        stack.callback(session.stop)
        yield session


def _start(address: Address, stack: ExitStack) -> Any:
    if not (os.environ.get("JAVA_HOME") or shutil.which("java")):
        raise MachineError("Spark needs Java 17 or later. Install it, or set JAVA_HOME.")
    options: dict[str, Any] = dict(_QUIET)
    if address.url.startswith("local"):
        folder = stack.enter_context(private_folder())  # also for what Spark shuffles and spills
        options |= _LOOPBACK | {"spark.sql.warehouse.dir": str(folder), "spark.local.dir": str(folder)}
    return SparkSession.builder.master(address.url).appName("reportgen").config(map=options).getOrCreate()


def _connect(address: Address) -> Any:
    from pyspark.sql.connect.client.retries import DefaultPolicy
    from pyspark.sql.connect.session import SparkSession as ConnectSession

    session = ConnectSession(address.url)
    # By default, a server that is down is tried for ten minutes.
    session.client.set_retry_policies([DefaultPolicy(max_retries=4)])
    return session


@contextmanager
def settings(session: Any, values: Mapping[str, str]) -> Iterator[None]:
    with ExitStack() as stack:
        for key, value in values.items():
            stack.callback(session.conf.set, key, session.conf.get(key))
            session.conf.set(key, value)
        yield
