<shipments depot="North">
  <shipment no="71"><parcel kg="2.5"/><parcel kg="1.0"/><carrier>Post</carrier></shipment>
  <shipment no="72"><parcel kg="8.2"/></shipment>
</shipments>
