"""A GIF that a notebook plays."""

import base64
from dataclasses import dataclass


@dataclass(frozen=True)
class Animation:
    """What `Simulation.animate` returns. As the last line of a notebook's cell, it plays."""

    gif: bytes
    """The bytes of the GIF file."""

    def __repr__(self) -> str:
        return f"<Animation: a GIF of {len(self.gif):,} bytes>"

    def _repr_html_(self) -> str:
        """Every notebook shows HTML, and some have no other way to show a GIF."""
        return (
            f'<img alt="An animation of the board" src="data:image/gif;base64,{base64.b64encode(self.gif).decode()}">'
        )
