"""The classical IRT tests of DIF: Lord's, Raju's and the likelihood ratio."""
