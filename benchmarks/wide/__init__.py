"""Every feature, through every interface, on inputs of many shapes."""
