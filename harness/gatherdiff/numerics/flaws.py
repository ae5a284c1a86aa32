"""The preconditions that an invalid call can break."""

from enum import Enum


class Flaw(Enum):
    """A name goes into the ids of findings. A value is what reports and case files show."""

    OUT_OF_RANGE = "an index is out of range"
    INDEX_DTYPE = "an index must hold integers of at most _ bits"
    KEY_DTYPE = "an index must hold integers or bools"
    INDEX_RANK = "the index has _ axes and the array has _"
    INDEX_LARGER = "off axis _ the index _ is larger than the array _"
    NO_COORDINATES = "the index needs a last axis to hold the coordinates"
    COORDINATES = "_ coordinates are too many for an array of shape _"
    BATCH_DIMS = "batch_dims must be from _ to _ here"
    BATCH_SHAPE = "the batch axes of the array _ and the index _ differ"
    AXIS = "axis _ is out of range for an array of _ axes"
    KEY_LENGTH = "too many indices for an array of _ axes"
    ELLIPSES = "a key can have only one ellipsis"
    ZERO_STEP = "a slice step cannot be zero"
    BOUND = "a slice bound must be one integer"
    KEY_MASK_SHAPE = (
        "boolean index did not match indexed array along axis _ size of axis is _ "
        "but size of corresponding boolean axis is _"
    )
    MASK_DTYPE = "a mask must hold bools"
    MASK_SHAPE = "a mask of shape _ does not broadcast to _"
    BROADCAST = "the shapes _ do not broadcast"
    VALUE_SHAPE = "a value of shape _ does not broadcast to _"
    VALUE_RANK = "a value of shape _ has too many axes for _"
    VALUE_NOT_SCALAR = "the value must be a scalar or have no axes"
    SOURCE_SHAPE = "src of shape _ does not cover the index _"
    SOURCE_SIZE = "the mask selects _ elements and src has _"
    CAST = "a value does not fit the dtype"
    REPEATED_AXIS = "an axis is named twice"
    RANK = "an operand has too few axes or too many"
    EXTENT = "a size or a position does not fit the array"
    OTHER = "another precondition is broken"
