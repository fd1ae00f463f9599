"""The mathematics: arrays in, arrays out. No files, no pandas, no Dask."""
