# Adds the plant NAME, from the home screen.
appId: org.tapwalk.demo
env:
  ROOM: ${ROOM || "Kitchen"}
---
- tapOn: Add a plant
- tapOn:
    id: plant_name
- inputText: ${NAME}
- inputText: " (new)"
- assertVisible: ${NAME} (new)
- hideKeyboard
- tapOn:
    id: room
- tapOn: ${ROOM}
- tapOn: Save
- extendedWaitUntil:
    visible: .*thirsty.*
    timeout: 5000
