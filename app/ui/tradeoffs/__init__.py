"""What another size, design or assumption would do to a plan: one module a tab. Every number is the library's."""
