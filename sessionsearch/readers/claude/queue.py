"""Messages typed while the agent was working, in the releases that recorded them nowhere but in the queue."""

from zlib import crc32

from msgspec import Struct, field

from sessionsearch.masking import clean
from sessionsearch.readers.markup import is_markup
from sessionsearch.readers.records import Record, string, texts

LONGEST = 100


class Queue(Struct, omit_defaults=True):
    waiting: list[str] = field(default_factory=list)
    """Oldest first. A notification only holds its place."""
    delivered: dict[int, str] = field(default_factory=dict)
    """The key of each message that was read from the queue, by checksum, in case an attachment repeats it."""
    started_turn: bool = False

    def apply(self, key: str, record: Record) -> str:
        """Replay an operation, and return the message that it put into the running turn, if any."""
        operation = string(record, "operation")
        if operation == "enqueue":
            text = "\n\n".join(texts(record, "content"))
            is_notification = text.startswith(("<task-notification>", '{"')) or is_markup(text)
            self.waiting.append("" if is_notification else clean(text))
            del self.waiting[:-LONGEST]
        elif operation == "popAll":  # taken back for editing
            self.waiting.clear()
        elif self.waiting:
            text = self.waiting.pop(0)
            self.started_turn |= operation == "dequeue"
            # Releases that say what was removed, or why, also write an attachment for what they deliver.
            if text and operation == "remove" and "content" not in record and "reason" not in record:
                self.delivered[crc32(text.encode())] = key
                return text
        return ""

    def note_prompt(self) -> None:
        """A prompt that did not come through the queue shows that a restart has emptied it."""
        if not self.started_turn:
            self.waiting.clear()
        self.started_turn = False
        self.delivered.clear()

    def key_of(self, text: str) -> str:
        """The key under which an attachment's message was already read, if it was."""
        return self.delivered.pop(crc32(clean(text).encode()), "")
