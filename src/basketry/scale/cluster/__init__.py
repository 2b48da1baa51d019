"""Mining on Spark, through its DataFrame and Arrow interfaces alone."""

from basketry.extras import require

require("pyspark", "spark")
