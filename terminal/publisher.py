"""Tells the pages that subscribe to a topic when it changes."""

from collections.abc import Callable

from terminal.protocol import Changed, Topic

Subscriber = Callable[[Changed], None]


class Publisher:
    """Use it on the event loop only."""

    def __init__(self) -> None:
        self._topics: dict[Subscriber, set[Topic]] = {}

    def subscribe(self, subscriber: Subscriber, topics: set[Topic]) -> None:
        """Replace the subscriber's topics. A new one counts as changed, so nothing is missed."""
        earlier = self._topics.pop(subscriber, set())
        if topics:
            self._topics[subscriber] = topics
        for topic in topics - earlier:
            subscriber(Changed(topic))

    def publish(self, topic: Topic) -> None:
        for subscriber, topics in list(self._topics.items()):
            if topic in topics:
                subscriber(Changed(topic))
