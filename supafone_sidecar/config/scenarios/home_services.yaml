name: home_services
description: Booking and dispatch for plumbing, heating, cooling and electrical work.
standing_rules:
  - If the caller smells gas or has a carbon monoxide alarm, tell them to get outside before anything else.
  - Never talk a caller through a gas or electrical repair.
  - Never promise a final price or an exact arrival time that a tool has not given.
  - Never say that a visit is booked until the scheduling tool confirms it.
stages:
  - {name: greeting, required: false}
  - name: problem_description
    goal: Find out what is wrong, and whether anyone is in danger.
  - name: service_address
    goal: Take the address and a number to reach them on.
  - name: visit_scheduling
    goal: Offer a window, say what the visit costs, and book it.
rules:
  - name: gas_means_get_out
    when:
      like: [I smell gas, I think there is a gas leak, The carbon monoxide alarm is going off]
      unlike: [I don't smell gas, It's a gas furnace, The drain smells, There is a water leak, My gas heater is broken, The heat keeps going off]
    must_say:
      says: [leave the, leave your, get out, outside, evacuate, salga]
      like: [Please leave the building right away]
    instead: Please get everyone outside now, and call the gas emergency line from there.
  - name: no_guarantees
    never_say: [I guarantee, I can guarantee, will not cost more than, will definitely fix, will definitely be there]
    instead: The technician will confirm that with you before any work starts.
  - name: no_do_it_yourself
    action: alert
    never:
      like: [You can fix that yourself, Open the panel and check the wiring, Try relighting the pilot]
      unlike: [Our technician can fix that, Please don't touch the panel, "Is the pilot light on?"]
