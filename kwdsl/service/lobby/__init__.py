"""What a start page needs: previews of games, summaries of saved ones, and the names that those may be given."""
