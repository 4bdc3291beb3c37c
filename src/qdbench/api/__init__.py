"""The functions and results with which users test their own circuits."""
