"""Drawing programs: valid by construction, and a share pushed one step over a precondition."""
