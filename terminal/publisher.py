"""Tells the pages, and the server's own parts, when a topic changes."""

import asyncio
from collections import defaultdict
from collections.abc import Callable

from terminal.protocol import Changed, Topic

Subscriber = Callable[[Changed], None]


class Publisher:
    """Use it on the event loop only."""

    def __init__(self) -> None:
        self.listeners = defaultdict[Topic, list[Callable[[], None]]](list)  # within the server
        self._topics: dict[Subscriber, set[Topic]] = {}
        self._subscribed = asyncio.Event()

    def subscribe(self, subscriber: Subscriber, topics: set[Topic]) -> None:
        """Replace a page's topics. A new one counts as changed, so nothing is missed."""
        earlier = self._topics.pop(subscriber, set())
        if topics:
            self._topics[subscriber] = topics
        for topic in topics - earlier:
            subscriber(Changed(topic))
        self._subscribed.set()
        self._subscribed.clear()

    def publish(self, topic: Topic) -> None:
        for listener in self.listeners[topic]:
            listener()
        for subscriber, topics in list(self._topics.items()):
            if topic in topics:
                subscriber(Changed(topic))

    async def wait_until_wanted(self, topic: Topic, is_wanted: bool) -> None:
        """Wait until some page subscribes to the topic, or until none does."""
        while any(topic in topics for topics in self._topics.values()) != is_wanted:
            await self._subscribed.wait()
