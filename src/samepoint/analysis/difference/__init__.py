"""One treatment against its baseline. Only this package chooses among the ways of estimating."""
