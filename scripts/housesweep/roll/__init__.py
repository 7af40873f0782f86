"""The assessment roll: a value for every parcel, and what a board needs to certify it."""
