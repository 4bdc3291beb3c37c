"""Listings and edits as JSON. Datasets hold these, so the format must stay readable."""

import json
from typing import Any

import numpy as np
from qiskit import QuantumCircuit

from qdbench.circuits.listing import Listing
from qdbench.circuits.ops import Condition, Op


def op_as_data(op: Op) -> dict[str, Any]:
    data = {name: value for name, value in op._asdict().items() if value and name != "entries"}
    return data | ({"matrix": op.core().view(float).ravel().tolist()} if op.entries else {})


def op_from_data(data: dict[str, Any]) -> Op:
    lists = {name: tuple(data.get(name, ())) for name in ("qubits", "params", "clbits", "controls")}
    conditions = tuple(Condition(tuple(bits), *rest) for bits, *rest in data.get("conditions", ()))
    entries = np.array(data["matrix"], dtype=float).tobytes() if "matrix" in data else None
    return Op(data["name"], **lists, conditions=conditions, entries=entries)


def listing_as_json(listing: Listing) -> str:
    finals = None if listing.finals is None else list(map(op_as_data, listing.finals))
    size = {"qubits": listing.width, "clbits": listing.blank.num_clbits}
    return json.dumps(
        {**size, "body": list(map(op_as_data, listing.body)), "finals": finals},
        separators=(",", ":"),
    )


def listing_from_json(text: str, name: str) -> Listing:
    data = json.loads(text)
    finals = None if data["finals"] is None else tuple(map(op_from_data, data["finals"]))
    blank = QuantumCircuit(data["qubits"], data["clbits"], name=name)
    return Listing(blank, tuple(map(op_from_data, data["body"])), finals)
