# The sample clips, the demonstration, and the manual's pictures.

SAMPLE := samples/scene.mp4

.PHONY: demo sample sample/scene sample/street pictures
demo: $(BUILD)/vflow
	@echo "$< $(SAMPLE) --flow $(BUILD)/demo/"
	$< $(SAMPLE) --flow $(BUILD)/demo/ --overwrite
	@echo "Play $(SAMPLE), then open $(BUILD)/demo/flow_000024.png and its neighbours."
	@echo "Hue is the direction of motion and strength of colour its speed: the turning wheel shows"
	@echo "every hue, each ball has its own, and near hills are stronger than far ones."
	@echo "The .flo file beside each picture holds the vectors."

$(BUILD)/samples/scene $(BUILD)/samples/street: $(BUILD)/samples/%: $(call objects,samples/%.c) \
                                                $(BUILD)/flags/link
	$(LINK)

# The clips are committed, because making them takes the ffmpeg program.
sample: sample/scene sample/street
sample/scene: RATE := 24
sample/street: RATE := 10
sample/street: QUALITY := -crf 23 -g 50
sample/scene sample/street: sample/%: $(BUILD)/samples/%
	$< >$<.ppm
	ffmpeg -v error -y -f ppm_pipe -framerate $(RATE) -i $<.ppm -pix_fmt yuv420p -colorspace smpte170m \
	    -c:v libx264 -preset veryslow $(or $(QUALITY),-crf 18) -threads 1 -movflags faststart samples/$*.mp4
	rm $<.ppm

pictures: $(BUILD)/vflow $(BUILD)/vflow-field
	PATH="$(abspath $(BUILD)):$$PATH" samples/draw-pictures $(BUILD)/pictures docs/images
