programs += endings

$(OUT)/endings: endings.c $(HEADERS) | $(OUT)
	$(MPICC) $(FLAGS) -o $@ $< $(LINKED)
