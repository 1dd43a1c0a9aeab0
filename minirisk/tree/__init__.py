"""One tree engine for CART, the forest and the booster. Read `criteria`, then `textbook`."""
