"""Plotly figures. Plotly itself loads only when one is drawn."""
