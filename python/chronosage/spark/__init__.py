"""Fit and apply models on Spark. Spark schedules and retries; the Rust core does all the computing.

model = chronosage.spark.fit(frame, text="text", date="date", n_topics=30)
shares = chronosage.spark.transform(model, frame, text="text", date="date")
"""

from ._fit import fit
from ._transform import transform

__all__ = ["fit", "transform"]
