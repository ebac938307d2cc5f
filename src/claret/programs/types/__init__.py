"""The types of OpenCL C, and the dtypes that match them."""
