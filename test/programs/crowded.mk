programs += crowded

$(OUT)/crowded: crowded.c $(HEADERS) | $(OUT)
	$(MPICC) $(FLAGS) -o $@ $< $(LINKED)
