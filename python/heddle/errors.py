"""The exceptions that the package raises."""


class HeddleError(RuntimeError):
    """The base of all of them. The message names the cause and, where there is one, the remedy."""


class CompileError(HeddleError):
    """CUDA C++ that does not compile. The message is the compiler's."""


class CudaError(HeddleError):
    """A call of the driver that failed."""

    def __init__(self, message: str, name: str) -> None:
        super().__init__(message)
        self.name = name
        """As the driver spells it, such as ``CUDA_ERROR_ILLEGAL_ADDRESS``."""
