"""One module for each function of `tuner.api`, with the options that it takes."""
