"""Stage 4: how rows make baskets, for each value of `layout=`."""
