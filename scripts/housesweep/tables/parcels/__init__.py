"""A parcel roll beside the sales: its key, the join, and parcels of several buildings."""
