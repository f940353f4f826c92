"""Pictures, PDFs and text files that the user hands to the agent."""
