"""What each table and the experiment file must look like."""
