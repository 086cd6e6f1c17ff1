"""The methods, with no knowledge of orchestration, storage or HTTP."""
