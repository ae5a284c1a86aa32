"""One package per framework: how programs are written there, and what it promises."""
