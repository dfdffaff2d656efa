"""Record the items that a file defines, in order, while it is loaded."""

import sys
from collections.abc import Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

from symvc.derivations.model import Derivation, IncludedContent, ModuleItem, SourceLocation


@dataclass
class ModuleRecording:
    """The namespace and the items of one execution of a file."""

    namespace: dict[str, Any]
    items: list[ModuleItem] = field(default_factory=list)


@dataclass
class ItemRecorder:
    display_paths: Mapping[str, str]  # maps each absolute path to the path that the user passed
    recordings: dict[int, ModuleRecording] = field(default_factory=dict)  # by namespace id, in order of last update

    def make_location(self, file: str, line: int) -> SourceLocation:
        return SourceLocation(self.display_paths.get(file, file), line)


current_recorder: ContextVar[ItemRecorder | None] = ContextVar("recorder", default=None)


def record_item(item: ModuleItem) -> None:
    """Add `item` to the file whose top level is executing, even if a function of another file created it."""
    recorder = current_recorder.get()
    if recorder is None:
        return
    frame = sys._getframe()
    while frame.f_code.co_name != "<module>" and frame.f_back:
        frame = frame.f_back
    module_recording = recorder.recordings.pop(id(frame.f_globals), None) or ModuleRecording(frame.f_globals)
    module_recording.items.append(item)
    recorder.recordings[id(frame.f_globals)] = module_recording


def make_source_location(file: str, line: int) -> SourceLocation:
    recorder = current_recorder.get()
    return recorder.make_location(file, line) if recorder else SourceLocation(file, line)


def get_frame_location(frame: FrameType) -> SourceLocation:
    return make_source_location(frame.f_code.co_filename, frame.f_lineno)


def include(content: object) -> None:
    """Insert prose, a `Table` or a `Figure` into the exported notes, or a function that returns one at export.

    A result from another module, such as `symvc.theory`, is checked and typeset as if it were defined here.
    """
    location = get_frame_location(sys._getframe(1))
    record_item(content if isinstance(content, Derivation) else IncludedContent(content, location))
