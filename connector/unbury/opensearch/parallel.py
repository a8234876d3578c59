"""Sends requests in parallel, so that a failure or a signal stops them all."""

from collections.abc import Callable, Sequence
from threading import Event, Thread
from typing import TypeVar

from unbury.opensearch.transport import STOP

Item = TypeVar("Item")
Answer = TypeVar("Answer")


def in_parallel(send: Callable[[Item], Answer], items: Sequence[Item]) -> list[Answer]:
    """Returns the answers in order. A failure waits for requests in flight; a signal does not."""
    stop = Event()
    answers: dict[int, Answer] = {}
    errors: list[BaseException] = []

    def work(number: int) -> None:
        STOP.set(stop)
        try:
            answers[number] = send(items[number])
        except BaseException as error:
            errors.append(error)
            stop.set()

    # Unlike a pool's threads, daemons do not hold up the exit while a request stalls.
    threads = [Thread(target=work, args=(number,), daemon=True) for number in range(len(items))]
    try:
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    finally:
        stop.set()
    if errors:
        raise errors[0]
    return [answers[number] for number in range(len(items))]
