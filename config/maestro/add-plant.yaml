# A Maestro flow for the demo app. docs/maestro.md shows how to import it and play it.
appId: org.tapwalk.demo
name: Add a plant, and water another
tags:
  - smoke
env:
  PLANT: ${PLANT || "Basil"}
---
- launchApp:
    clearState: true
- assertVisible: Good (morning|evening)
- runFlow:
    file: common/new-plant.yaml
    env:
      NAME: ${PLANT}

# Find the first thirsty plant again by its name.
- tapOn:
    id: plant
    index: 0
- copyTextFrom:
    id: name
- back
- tapOn: Search
- tapOn: Search plants
- pasteText
- hideKeyboard
- tapOn:
    text: ${maestro.copiedText}
    below: Results
- tapOn: Water now
- runFlow:
    when:
      visible: Mark as watered?
    commands:
      - tapOn: Watered
- assertNotVisible: Not yet
