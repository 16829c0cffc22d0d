"""Decide which student each attempt belongs to, and say where that is in doubt.

This is worked out afresh for every report, so a class list that comes late mends the whole term.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from publishing.course import CourseError
from publishing.course.attempts import Attempt
from publishing.course.class_list import IDS, NAMES, Sheet
from publishing.course.senders import FILLER, Sender, only_look_like_canvas
from publishing.course.submissions import UNKNOWN

NOT_LISTED = "Not on the class list."
NAMESAKES = "This name has two numbers in Moodle. Give the assignment's worksheet as CLASS."
NO_NAME = "The names of the file and its folders do not say whose it is."
SAME_FOLDER = "Another file for this set came in a folder of the same name."
SEVERAL = "More than one student on the class list fits."


@dataclass(frozen=True)
class Student:
    name: str
    id: str = ""
    doubt: str = field(default="", compare=False)

    def __str__(self) -> str:
        return f"{self.name} ({self.id})" if self.id and self.id != self.name else self.name


def participant(identifier: str) -> str:
    """One spelling for a number that Moodle gives to a student in one assignment."""
    return "Participant " + re.sub(r"\D", "", identifier)


class Register:
    """The students on the class lists, and those who have handed in work."""

    def __init__(self, sheets: list[Sheet], attempts: list[Attempt]) -> None:
        self.listed: dict[str, Student] = {}
        self._by_key: dict[str, set[Student]] = defaultdict(set)
        self._by_name: dict[tuple[str, ...], set[Student]] = defaultdict(set)
        for sheet in reversed(sheets):  # so that a student goes by their latest name
            self._enrol(sheet)

        # Moodle numbers a student anew for each assignment, so only the name joins their sets.
        # Two numbers for one set may be two people, and are kept apart.
        # A number's set is the latest that came under it, since an old set may be sent by mistake.
        by_set = sorted(attempts, key=lambda a: (a.due != UNKNOWN, a.due))
        moodle = {a.sender: a.due for a in by_set if a.sender.platform == "moodle"}
        repeats = Counter((sender.name, due) for sender, due in moodle.items())
        self._namesakes = {name for (name, _), count in repeats.items() if count > 1}
        self._named = {a.sender.name for a in attempts}

        # The folder that was given may be a student's own, or one that every unzipping makes. So
        # unless its name is known from elsewhere, it stands for just one file of each set.
        known = {a.student or a.sender.name for a in attempts if a.student or not a.sender.outer}
        lone = [a for a in attempts if a.sender.outer and a.sender.name not in known]
        lone = [a for a in lone if not a.result.fault]
        first = {(a.sender.name, a.problem_set): a for a in reversed(lone)}
        self._unproved = {a.number for a in lone if a is not first[a.sender.name, a.problem_set]}
        self._not_canvas = only_look_like_canvas(
            [a.file for a in attempts if a.sender.platform == "canvas"]
        )

        self.owner = {a.number: self._sender(a) for a in attempts if not a.student}
        for attempt in (a for a in attempts if a.student):
            found = self._find(attempt.student)
            new = Student(attempt.student, doubt=NOT_LISTED if self.listed else "")
            self.owner[attempt.number] = found.pop() if len(found) == 1 else new

    def one(self, text: str) -> Student:
        """The student whom the instructor means. Without a class list, it may be a new one."""
        found = self._find(text)
        if len(found) > 1:
            raise CourseError(
                f"{text!r} could be {' or '.join(sorted(map(str, found)))}. Give the id."
            )
        if not found and self.listed:
            raise CourseError(f"Nobody on the class list has the name or id {text!r}.")
        return found.pop() if found else Student(text)

    def _find(self, text: str) -> set[Student]:
        """The students, on the list or else in the grades, who have this identifier or name."""
        others = {s for s in self.owner.values() if text in (s.id, s.name, str(s))}
        return self._look_up(text) or others

    def of_row(self, sheet: Sheet, row: list[str]) -> Student:
        if sheet.platform == "moodle":
            return next(iter(self._by_key[participant(sheet.key(row)).casefold()]))
        return self.listed[sheet.key(row)]

    def _enrol(self, sheet: Sheet) -> None:
        names = [" ".join(sheet.values(row, *NAMES)) for row in sheet.students]
        repeats = Counter(names)
        for row, name in zip(sheet.students, names, strict=True):
            keys = sheet.values(row, *IDS)
            if sheet.platform == "moodle":
                number = participant(sheet.key(row))
                if self._by_key[number.casefold()]:  # a later export has the same row
                    continue
                # A site may show no addresses, and anonymous marking shows no names either.
                keys = [*keys, number] if keys or repeats[name] > 1 or not name else [name, number]
            student = self.listed.setdefault(keys[0], Student(name or keys[0], keys[0]))
            for key in [*keys, *(key.partition("@")[0] for key in keys), str(student)]:
                self._by_key[key.casefold()].add(student)
            self._by_name[_words(student.name)].add(student)

    def _look_up(self, text: str) -> set[Student]:
        bare = FILLER.sub("", text).strip(" _-")  # "aperez final"
        by_key = self._by_key[text.casefold()] or self._by_name[_words(text)]
        return set(by_key or self._by_key[bare.casefold()] or self._by_name[_words(bare)])

    def _on_list(self, sender: Sender) -> set[Student]:
        if sender.platform == "moodle":
            by_number = self._by_key[participant(sender.number).casefold()]
            is_safe = sender.name not in self._namesakes
            return by_number or (self._by_name[_words(sender.name)] if is_safe else set())
        if sender.platform == "blackboard":
            return self._by_key[sender.name.casefold()]
        if sender.platform == "brightspace":  # whose number an instructor's own list will lack
            return self._by_key[sender.number] or self._by_name[_words(sender.name)]
        if sender.platform:
            return self._by_key[sender.number]
        return set().union(*map(self._look_up, sender.names))

    def _sender(self, attempt: Attempt) -> Student:
        sender, found = attempt.sender, self._on_list(attempt.sender)
        if len(found) == 1:
            return next(iter(found))
        doubt = SEVERAL if found else NOT_LISTED if self.listed else ""
        if sender.platform == "moodle":
            if found or sender.name in self._namesakes:
                return Student(sender.name, participant(sender.number), NAMESAKES)
            return Student(sender.name, "", doubt)
        if attempt.file in self._not_canvas:
            return _unidentified(attempt, NO_NAME)
        if sender.platform:
            return Student(sender.name, sender.number, doubt)

        # A name that has been seen before settles a doubt. If it is on the folder around a file
        # that is named after someone else, it raises one.
        known = [name for name in sender.names if name in self._named]
        name = known[0] if known and sender.name in (known[0], "") else ""
        if attempt.number in self._unproved and not found:
            return _unidentified(attempt, SAME_FOLDER)
        if not name or found or (not sender.name and len(known) > 1):
            return _unidentified(attempt, SEVERAL if found else NO_NAME)
        return Student(name, "", doubt)


def _unidentified(attempt: Attempt, doubt: str) -> Student:
    return Student(f"unidentified attempt {attempt.number}", "", doubt)


def _words(name: str) -> tuple[str, ...]:
    """A name without its order, case or accents, so that "Pérez, Ana" is "ana_perez"."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return tuple(sorted(re.findall(r"[^\W_]+", plain)))
