"""The types of a bag's messages, from the definitions that the bag or a workspace holds."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Any

from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_types_from_idl, get_types_from_msg
from rosbags.typesys import get_typestore as new_typestore
from rosbags.typesys.store import Typestore

from fer_ros.recordings.bags.types import typestore

IDL_HEADING = re.compile(r"^=+\nIDL: .*\n", re.M)


def types_of(kind: str, definition: str) -> Typestore:
    """A store with this type and all that it is made of. Raises ValueError.

    `definition` is what `Bag.definition` gives, and may be empty.
    """
    if "/msg/" not in kind:
        raise ValueError(f"{kind} is part of a service or an action; use a table of times")
    store = new_typestore(Stores.EMPTY)
    if IDL_HEADING.match(definition):
        for part in IDL_HEADING.split(definition)[1:]:
            store.register(get_types_from_idl(part))
    elif definition:
        store.register(get_types_from_msg(definition, kind))
    _complete(store, kind)
    return store


def _complete(store: Typestore, kind: str) -> None:
    """Humble's .db3 files hold no definitions: take a sourced workspace's, or our own."""
    if kind not in store.fielddefs:
        prefixes = filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep))
        files = [Path(prefix, "share", f"{kind}.msg") for prefix in prefixes]
        if file := next(filter(Path.is_file, files), None):
            store.register(get_types_from_msg(file.read_text(), kind))
        elif kind in typestore().fielddefs:
            store.register({kind: typestore().fielddefs[kind]})
        else:
            raise ValueError(
                f"the bag does not hold the definition of {kind}; source the workspace that has it"
            )
    for _, (node, details) in store.fielddefs[kind][1]:
        item: Any = details[0] if node in (Nodetype.ARRAY, Nodetype.SEQUENCE) else (node, details)
        if item[0] == Nodetype.NAME:
            _complete(store, item[1])
